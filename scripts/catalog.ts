// Writes the settings catalog from the client's published types and from catalog-facts.json.
//
//     npm --prefix scripts ci && npm --prefix scripts run catalog -- 2.1.358

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import ts from "typescript";

/** The same forms as `Shape` in src/client/settings/catalog.rs. */
type Shape =
  | "any"
  | "boolean"
  | "string"
  | "scalar"
  | "version"
  | { number: { min?: number; above?: number; max?: number; whole?: true } }
  | { words: string[] }
  | { list: Shape }
  | { filled: Shape }
  | { map: Shape }
  | { object: Fields }
  | { either: Shape[] };

type Fields = Record<string, Field>;

interface Field {
  shape: Shape;
  required?: true;
  scopes?: string[];
  fallback?: unknown;
  tolerated?: true;
}

/** What the types do not say. Each setting is named by its keys, joined with dots. */
interface Facts {
  /** Settings that the types lack, or describe more loosely or strictly than the client checks them. */
  shapes: Record<string, Shape>;
  /** For each set of scopes, joined with spaces, the settings that count only there. */
  scopes: Record<string, string[]>;
  /** For each JSON value, the settings that take it when a managed file gives them an invalid one. */
  fallbacks: Record<string, string[]>;
  /** Settings whose invalid value does not make the client skip a whole project or user file. */
  tolerated: string[];
}

const PACKAGE = "@anthropic-ai/claude-agent-sdk";
const FACTS = "catalog-facts.json";
const CATALOG = "../src/client/settings/catalog.json";

function main(client: string): void {
  const release = /^2\.1\.(\d+)$/.exec(client)?.[1];
  if (release === undefined) {
    throw new Error("name a client release, as in: npm run catalog -- 2.1.358");
  }
  const settings = settingsIn(downloadTypes(`${PACKAGE}@0.3.${release}`));
  applyFacts(settings, JSON.parse(readFileSync(FACTS, "utf8")));
  // One setting a line, so that a new release reads well as a diff. catalog.rs relies on it.
  const lines = Object.keys(settings)
    .sort()
    .map((name) => `${JSON.stringify(name)}:${JSON.stringify(settings[name])}`);
  writeFileSync(CATALOG, `{"client":"${client}","settings":{"object":{\n${lines.join(",\n")}\n}}}\n`);
  console.log(`wrote ${lines.length} top-level settings of client ${client}`);
}

function downloadTypes(release: string): string {
  const cwd = mkdtempSync(join(tmpdir(), "pepc-catalog-"));
  try {
    const archive = execFileSync("npm", ["pack", "--silent", "--ignore-scripts", release], { cwd, encoding: "utf8" });
    execFileSync("tar", ["-xzf", archive.trim(), "package/sdk.d.ts"], { cwd });
    return readFileSync(join(cwd, "package/sdk.d.ts"), "utf8");
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

function settingsIn(types: string): Fields {
  const file = ts.createSourceFile("sdk.d.ts", types, ts.ScriptTarget.Latest, true);
  const settings = file.statements.filter(ts.isInterfaceDeclaration).find(({ name }) => name.text === "Settings");
  if (settings === undefined) {
    throw new Error("sdk.d.ts no longer declares `interface Settings`");
  }
  return fieldsOf(settings.members);
}

function fieldsOf(members: readonly ts.TypeElement[]): Fields {
  const entries = members.filter(ts.isPropertySignature).map(({ name, type, questionToken }): [string, Field] => {
    if (type === undefined || !(ts.isIdentifier(name) || ts.isStringLiteral(name))) {
      throw new Error(`cannot read the member ${name.getText()}`);
    }
    return [name.text, questionToken ? { shape: shapeOf(type) } : { shape: shapeOf(type), required: true }];
  });
  return Object.fromEntries(entries);
}

function shapeOf(type: ts.TypeNode): Shape {
  if (type.kind === ts.SyntaxKind.UnknownKeyword) return "any";
  if (type.kind === ts.SyntaxKind.BooleanKeyword) return "boolean";
  if (type.kind === ts.SyntaxKind.StringKeyword) return "string";
  if (type.kind === ts.SyntaxKind.NumberKeyword) return { number: {} };
  if (ts.isParenthesizedTypeNode(type)) return shapeOf(type.type);
  if (ts.isArrayTypeNode(type)) return { list: shapeOf(type.elementType) };
  if (ts.isUnionTypeNode(type)) return unionOf(type.types.map(shapeOf));
  if (ts.isLiteralTypeNode(type) && ts.isStringLiteral(type.literal)) return { words: [type.literal.text] };
  if (ts.isLiteralTypeNode(type) && ts.isNumericLiteral(type.literal)) {
    return { number: { min: Number(type.literal.text), max: Number(type.literal.text) } };
  }
  if (ts.isTupleTypeNode(type)) {
    const [first, rest] = type.elements;
    if (first && rest && ts.isRestTypeNode(rest)) return { filled: shapeOf(first) };
  }
  if (ts.isTypeLiteralNode(type)) {
    const index = type.members.find(ts.isIndexSignatureDeclaration);
    return index && type.members.length === 1 ? { map: shapeOf(index.type) } : { object: fieldsOf(type.members) };
  }
  throw new Error(`cannot read the type ${type.getText()}`);
}

/** Joins the alternatives' words into one list. */
function unionOf(shapes: Shape[]): Shape {
  const words = shapes.flatMap((shape) => (typeof shape === "object" && "words" in shape ? shape.words : []));
  const others = shapes.filter((shape) => typeof shape !== "object" || !("words" in shape));
  const either = words.length > 0 ? [{ words }, ...others] : others;
  return either.length === 1 && either[0] ? either[0] : { either };
}

function applyFacts(settings: Fields, facts: Facts): void {
  for (const [path, shape] of Object.entries(facts.shapes)) {
    const [name, holders] = locate(settings, path);
    const known = holders.filter((fields) => name in fields);
    for (const fields of known.length > 0 ? known : holders) fields[name] = { ...fields[name], shape };
  }
  const mark = (paths: string[], marks: Partial<Field>): void => {
    for (const field of paths.flatMap((path) => fieldsAt(settings, path))) Object.assign(field, marks);
  };
  for (const [scopes, paths] of Object.entries(facts.scopes))
    mark(paths, { scopes: scopes.split(" ").filter(Boolean) });
  for (const [json, paths] of Object.entries(facts.fallbacks)) mark(paths, { fallback: JSON.parse(json) });
  mark(facts.tolerated, { tolerated: true });
}

/** Every field at `path`: the alternatives of a union may each have one. */
function fieldsAt(settings: Fields, path: string): Field[] {
  const [name, holders] = locate(settings, path);
  const fields = holders.flatMap((holder) => holder[name] ?? []);
  if (fields.length === 0) {
    throw new Error(`${FACTS} names ${path}, which this release does not have`);
  }
  return fields;
}

/** The last key of `path`, and the objects in which it would stand. */
function locate(settings: Fields, path: string): [string, Fields[]] {
  const dot = path.lastIndexOf(".");
  const holders =
    dot < 0 ? [settings] : fieldsAt(settings, path.slice(0, dot)).flatMap(({ shape }) => objectsIn(shape));
  return [path.slice(dot + 1), holders];
}

function objectsIn(shape: Shape): Fields[] {
  if (typeof shape === "string") return [];
  if ("object" in shape) return [shape.object];
  if ("either" in shape) return shape.either.flatMap(objectsIn);
  if ("list" in shape) return objectsIn(shape.list);
  if ("map" in shape) return objectsIn(shape.map);
  return [];
}

main(process.argv[2] ?? "");
