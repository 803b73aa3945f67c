// Prints [caller, callee, kind] for a folder, from the TypeScript compiler's symbol at every call.
// node tsc_calls.js FOLDER > reference.json, with `typescript` on NODE_PATH
const path = require("path");
const ts = require("typescript");

const folder = path.resolve(process.argv[2]);
const files = ts.sys.readDirectory(folder, [".ts", ".tsx"]);
const options = { strict: true, target: "esnext", module: "esnext", moduleResolution: "bundler", jsx: "preserve" };
const program = ts.createProgram(files, ts.convertCompilerOptionsFromJson(options, folder).options);
const checker = program.getTypeChecker();

const isFunction = (node) => node && (ts.isArrowFunction(node) || ts.isFunctionExpression(node));

const isTopLevel = (node) =>
  ts.isVariableDeclaration(node) && ts.isIdentifier(node.name) && ts.isSourceFile(node.parent.parent.parent);
const isNamedObject = (node) =>
  node && isTopLevel(node) && node.initializer && ts.isObjectLiteralExpression(node.initializer);

function kindOf(node) {
  if (ts.isFunctionDeclaration(node)) return "function";
  if (ts.isClassDeclaration(node) || ts.isInterfaceDeclaration(node) || ts.isModuleDeclaration(node)) return "class";
  if (isTopLevel(node)) return isNamedObject(node) ? "class" : "variable";
  const { parent } = node;
  if (!parent || !(ts.isClassDeclaration(parent) || ts.isInterfaceDeclaration(parent) || isNamedObject(parent.parent)))
    return null;
  const isField = ts.isPropertyDeclaration(node) || ts.isPropertyAssignment(node);
  return ts.isFunctionLike(node) || (isField && isFunction(node.initializer)) ? "method" : null;
}

// What is nested in a function is part of it.
function symbolAround(node) {
  const outer = node.parent && symbolAround(node.parent);
  const name = ts.isConstructorDeclaration(node) ? "constructor" : node.name?.getText();
  if ((outer && outer.kind !== "class") || !name || !kindOf(node)) return outer;
  const file = path.relative(path.dirname(folder), node.getSourceFile().fileName);
  return { node, kind: kindOf(node), name: outer ? `${outer.name}.${name}` : `${file}::${name}` };
}

function declarationsAt(expression) {
  let symbol = checker.getSymbolAtLocation(expression);
  if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
  return symbol?.declarations ?? [];
}

function declarationsOf(call) {
  const called = call.expression;
  if (called.kind === ts.SyntaxKind.SuperKeyword) return [checker.getResolvedSignature(call)?.declaration];
  // For `const clock: Clock = { now() {} }` the checker names Clock's member, so the object's own is added.
  const objects = ts.isPropertyAccessExpression(called) ? declarationsAt(called.expression).filter(isNamedObject) : [];
  const members = objects.flatMap((object) => [...object.initializer.properties]);
  return [...declarationsAt(called), ...members.filter((member) => member.name?.getText() === called.name.getText())];
}

const edges = new Set();
function visit(node) {
  const caller = (ts.isCallExpression(node) || ts.isNewExpression(node)) && symbolAround(node);
  for (const declaration of caller ? declarationsOf(node) : []) {
    const callee = declaration && files.includes(declaration.getSourceFile().fileName) && symbolAround(declaration);
    if (callee && callee.node === declaration) edges.add(JSON.stringify([caller.name, callee.name, callee.kind]));
  }
  ts.forEachChild(node, visit);
}
files.forEach((file) => visit(program.getSourceFile(file)));
console.log(`[${[...edges].sort().join(",\n")}]`);
