//! The hosts that a command names outright, for rules on `fetch`.

use super::walk::Walker;
use crate::pattern::{Text, host};
use crate::shell::programs::{List, Switch};
use crate::shell::{Arguments, NamedHost, is_remote};

impl Walker<'_> {
    pub fn note_hosts(&mut self, arguments: &Arguments<'_>, index: usize) {
        let mut operands = arguments.operand_values();
        let mut addresses: Vec<_> = arguments.listed_values(List::Addresses).collect();
        if arguments.is_on(Switch::Fetches) {
            // The value of an option that is not listed looks like an operand.
            addresses
                .extend(operands.filter(|operand| operand.contains(['.', ':']) || operand.starts_with("localhost")));
        } else if arguments.is_on(Switch::LogsIn) {
            addresses.extend(operands.next());
        } else if arguments.is_on(Switch::Remotes)
            && arguments.program.is_some_and(|program| program.subcommands.is_none())
        {
            // In `docker cp`, what stands before the colon is a container.
            let remotes = operands.filter(|operand| is_remote(operand));
            addresses.extend(remotes.map(|remote| if remote.contains("://") { remote } else { remote.before(':') }));
        } else if arguments.is_on(Switch::Clones) {
            // After the first operand, `main:topic` is a refspec.
            for (at, remote) in operands.enumerate().filter(|(_, operand)| is_remote(operand)) {
                let host = remote.before(':');
                if remote.contains("://") {
                    addresses.push(remote);
                } else if at == 0 || host.contains('@') {
                    addresses.push(host);
                }
            }
        }
        addresses.into_iter().for_each(|address| self.note_host(address, Some(index)));
    }

    pub fn note_host(&mut self, address: &Text, command: Option<usize>) {
        let (scheme, rest) = address.split_once("://").unwrap_or((Text::new("https"), address));
        // Only the part that names the host has to be known.
        let Some(authority) = rest.before(['/', '?', '#']).after_last('@').as_str() else { return };
        if scheme != "file"
            && let Some(host) = host::of_url(&format!("https://{authority}"))
        {
            self.found.hosts.push(NamedHost { host, is_certain: self.is_certain, command });
        }
    }
}
