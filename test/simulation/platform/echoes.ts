/** Only a task that goes on has a later attempt, and the report of one that just waits is soon true again. */
const movesOn = ({ type, waiting, versions }) => type !== 'done' && type !== 'fail' && (!waiting || versions);

/**
 * A report that its sender gave up on and repeated may still arrive. It would do harm if the task had moved on, and a
 * later attempt held it. A random delay seldom hits those few milliseconds, so this aims at them.
 */
export function reportEchoes(timeline, faults) {
  const held = new Set();
  /** Hears each call to an object as it arrives. */
  return (method, args, deliver) => {
    const [, name, [task, outcome] = []] = method === 'call' ? args : [];
    if (name !== 'claim' && !(name === 'report' && movesOn(outcome))) return;
    for (const echo of held) {
      if (echo.taskId !== task.taskId) continue;
      if (name === 'report') echo.isOvertaken ||= task.attempt > echo.attempt;
      else if (echo.isOvertaken && held.delete(echo))
        timeline.after(1, () => deliver(echo.copy).catch(() => {}), timeline.outside);
    }
    if (name === 'report' && faults.strikes('report echoed')) held.add({ ...task, copy: structuredClone(args) });
  };
}
