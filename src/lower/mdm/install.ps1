<#
.SYNOPSIS
Puts one Claude Code policy in force on this machine. Written by `pepc build`; do not edit it.

.DESCRIPTION
Installs pepc.exe, then pep-table.json, then the settings, so that the settings never name a hook
that is not there. If a step fails, the earlier ones are undone. Settings that it replaces are kept
beside the new ones. Run it as an administrator, with pep-table.json in the same folder.

.PARAMETER Binary
The pepc.exe to install. By default, the one beside this script.

.PARAMETER Root
Lay the files out under this folder, in place of the drive's root.
#>
#Requires -Version 5.1
[CmdletBinding()]
param([string] $Binary, [string] $Root)

Set-StrictMode -Version 3.0
$ErrorActionPreference = 'Stop'

# The build's values go here.

function Get-FullPath([string] $Path) {
    $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($Path)
}

function Get-Destination([string] $Path) {
    if (-not $Root) { return $Path }
    $Relative = ($Path -replace '^[A-Za-z]:', '').Split([char[]] '\/', [StringSplitOptions]::RemoveEmptyEntries)
    [IO.Path]::Combine((Get-FullPath $Root), ($Relative -join [IO.Path]::DirectorySeparatorChar))
}

function Get-Step([string] $Path, [byte[]] $Bytes) {
    $Aside = [IO.Path]::Combine([IO.Path]::GetDirectoryName($Path), '.pepc-staged-' + [Guid]::NewGuid())
    @{ Path = $Path; Bytes = $Bytes; New = "$Aside.new"; Old = "$Aside.old" }
}

function Test-Content([string] $Path, [byte[]] $Bytes) {
    [IO.File]::Exists($Path) -and
        [Convert]::ToBase64String([IO.File]::ReadAllBytes($Path)) -ceq [Convert]::ToBase64String($Bytes)
}

$OnWindows = [Environment]::OSVersion.Platform -eq 'Win32NT'
if (-not $Root) {
    if (-not $OnWindows) { throw 'This build is for Windows. To lay its files out elsewhere, pass -Root.' }
    $User = [Security.Principal.WindowsPrincipal] [Security.Principal.WindowsIdentity]::GetCurrent()
    if (-not $User.IsInRole([Security.Principal.WindowsBuiltInRole]::Administrator)) {
        throw 'Nothing was changed. Run this script as an administrator.'
    }
}

# Takes the first free name, unless an earlier copy already holds these bytes.
function Get-CopyStep([string] $Path) {
    $Replaced = [IO.File]::ReadAllBytes($Path)
    $Copy = "$Path.before-pepc"
    for ($Number = 2; (Test-Path -LiteralPath $Copy) -and -not (Test-Content $Copy $Replaced); $Number++) {
        $Copy = "$Path.before-pepc.$Number"
    }
    Get-Step $Copy $Replaced
}

# The names in a folder's pepc-files.json, each with whether the file is as it was built.
function Get-ListedFiles([string] $Folder) {
    $List = [IO.Path]::Combine($Folder, 'pepc-files.json')
    $Files = [ordered] @{}
    if (-not [IO.File]::Exists($List)) { return $Files }
    foreach ($Entry in ([IO.File]::ReadAllText($List) | ConvertFrom-Json).PSObject.Properties) {
        $Path = [IO.Path]::Combine($Folder, $Entry.Name)
        $Files[$Entry.Name] = -not $Entry.Name.Contains('..') -and [IO.File]::Exists($Path) -and
            "sha256:$((Get-FileHash -LiteralPath $Path -Algorithm SHA256).Hash)" -eq $Entry.Value
    }
    $Files['pepc-files.json'] = $true
    $Files
}

$Steps = @()
if ($BinaryPath) {
    $Binary = if ($Binary) { Get-FullPath $Binary } else { [IO.Path]::Combine($PSScriptRoot, 'pepc.exe') }
    if (-not [IO.File]::Exists($Binary)) { throw "There is no $Binary. Put pepc.exe beside this script, or pass -Binary." }
    $Table = [IO.Path]::Combine($PSScriptRoot, 'pep-table.json')
    if (-not [IO.File]::Exists($Table)) { throw "There is no $Table. Ship the whole built folder." }
    $Built = [IO.File]::ReadAllText($Table) | ConvertFrom-Json
    if ($Built.profile -cne $ProfileName -or $Built.platform -cne 'windows') {
        throw "$Table was not built with this script. Ship the whole built folder."
    }
    $Steps += Get-Step (Get-Destination $BinaryPath) ([IO.File]::ReadAllBytes($Binary))
    $Steps += Get-Step (Get-Destination $TablePath) ([IO.File]::ReadAllBytes($Table))
}

# A checkout may have given this script CRLF line ends.
$SettingsBytes = [Text.Encoding]::UTF8.GetBytes($Settings.Replace("`r`n", "`n") + "`n")
$SettingsFile = Get-Destination $SettingsPath

$ManagedFolder = [IO.Path]::GetDirectoryName($SettingsFile)
$Shipped = Get-ListedFiles $PSScriptRoot
$Earlier = Get-ListedFiles $ManagedFolder
foreach ($Name in $Shipped.Keys) {
    if (-not $Shipped[$Name]) { throw "$Name is not as it was built. Ship the whole built folder." }
    $Bytes = [IO.File]::ReadAllBytes([IO.Path]::Combine($PSScriptRoot, $Name))
    $Path = [IO.Path]::GetFullPath([IO.Path]::Combine($ManagedFolder, $Name))
    if ([IO.File]::Exists($Path) -and -not $Earlier[$Name] -and -not (Test-Content $Path $Bytes)) {
        $Steps += Get-CopyStep $Path
    }
    $Steps += Get-Step $Path $Bytes
}

# pepc knows its own settings by their time, whose microseconds it sets from their hash.
function Get-StampedTime([string] $Path) {
    $Hash = [Security.Cryptography.SHA256]::Create().ComputeHash([IO.File]::ReadAllBytes($Path))
    $Time = [IO.File]::GetLastWriteTimeUtc($Path)
    $Time.AddTicks(([long] [BitConverter]::ToUInt32($Hash, 0) % 999999 + 1) * 10 - $Time.Ticks % 10000000)
}

if ([IO.File]::Exists($SettingsFile) -and -not (Test-Content $SettingsFile $SettingsBytes) -and
    [IO.File]::GetLastWriteTimeUtc($SettingsFile) -ne (Get-StampedTime $SettingsFile)) {
    $Steps += Get-CopyStep $SettingsFile
}
$Steps += Get-Step $SettingsFile $SettingsBytes

$NewFolders = @()
$Done = @()
try {
    foreach ($Step in $Steps) {
        $Folder = [IO.Path]::GetDirectoryName($Step.Path)
        for ($Missing = $Folder; $Missing -and -not (Test-Path -LiteralPath $Missing); $Missing = [IO.Path]::GetDirectoryName($Missing)) {
            $NewFolders += $Missing
        }
        $null = [IO.Directory]::CreateDirectory($Folder)
        [IO.File]::WriteAllBytes($Step.New, $Step.Bytes)
    }
    foreach ($Step in $Steps) {
        # Replace renames the old file, which works even on a hook that is running.
        if ([IO.File]::Exists($Step.Path)) { [IO.File]::Replace($Step.New, $Step.Path, $Step.Old) }
        else { [IO.File]::Move($Step.New, $Step.Path) }
        $Done = @($Step) + $Done
    }
}
catch {
    $Cause = $_.Exception.Message
    foreach ($Step in $Done) {
        if ([IO.File]::Exists($Step.Old)) { [IO.File]::Replace($Step.Old, $Step.Path, $Step.New) }
        else { [IO.File]::Delete($Step.Path) }
    }
    foreach ($Step in $Steps) { Remove-Item -LiteralPath $Step.New -Force -ErrorAction Ignore }
    foreach ($Folder in $NewFolders | Sort-Object -Property Length -Descending) {
        if ([IO.Directory]::Exists($Folder)) { [IO.Directory]::Delete($Folder) }
    }
    throw "Nothing was changed. $Cause"
}

foreach ($Step in $Steps) {
    Remove-Item -LiteralPath $Step.Old -Force -ErrorAction Ignore
    # Replace keeps the old file's access list, which may have let users write or kept them from reading.
    if ($OnWindows) { $null = & "$env:SystemRoot\System32\icacls.exe" $Step.Path /reset /q }
    Write-Output "Wrote $($Step.Path)"
}
foreach ($Name in @($Earlier.Keys | Where-Object { $Earlier[$_] -and -not $Shipped.Contains($_) })) {
    [IO.File]::Delete([IO.Path]::Combine($ManagedFolder, $Name))
    Write-Output "Removed $Name"
}
[IO.File]::SetLastWriteTimeUtc($SettingsFile, (Get-StampedTime $SettingsFile))
if (-not $Root -and [Microsoft.Win32.Registry]::GetValue($PolicyKey, 'Settings', $null)) {
    Write-Warning "The client reads $PolicyKey in place of $SettingsPath. Keep it equal to managed-settings.reg, or remove it."
}
