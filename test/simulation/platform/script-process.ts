/**
 * Stands for the process that runs scripts. Each script reads the datasets that its params name, writes one row to
 * each that it may write, and returns. The task's side is the real one.
 */
export const simulatedScriptProcesses = (ask) => ({
  fetch: () =>
    ask('call', () => {
      const listeners = {};
      let questions;
      function reply(text) {
        const { input } = JSON.parse(text);
        questions ??= [
          ...input.params.reads.map((dataset) => ({ type: 'read', dataset, offset: 0 })),
          ...input.writes.map((dataset) => ({ type: 'write', dataset, lines: '{"n":1}\n' })),
        ];
        const question = JSON.stringify(questions.shift());
        return JSON.stringify(question ? { id: 1, question } : { ending: { type: 'returned', value: '{}' } });
      }
      const send = (text) =>
        ask('call', () => reply(text)).then((data) => listeners.message({ data }), listeners.error);
      const addEventListener = (type, listener) => Object.assign(listeners, { [type]: listener });
      return { webSocket: { accept() {}, close() {}, addEventListener, send } };
    }),
});
