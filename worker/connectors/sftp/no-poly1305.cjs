// Stands in for the WebAssembly that ssh2 compiles as it loads. A Worker may do that only at start-up, and the one
// cipher that needs it is never offered; without it ssh2 can load on first use.
module.exports = async () => ({ _malloc() {}, cwrap() {} });
