// The runtime forbids both in handlers, but lets them through while modules load.
function refuse() {
  throw new EvalError('Code generation from strings is disallowed.');
}

globalThis.eval = refuse;
globalThis.Function = new Proxy(Function, { apply: refuse, construct: refuse });
