// `npm run endurance -- NAME [NUMBER…]` runs one of the trials beside this file.
const trials = ['seeds', 'mutations', 'crashes', 'load'];
const name = process.argv[2];
if (!trials.includes(name)) throw new Error(`Name one of: ${trials.join(', ')}.`);

// A server has a process group of its own, so an interrupt reaches it only through the exit of this process.
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));

await import(`./${name}.ts`);
