/**
 * Runs in the page. Works every control of the properties pane, and each that appears on the way, and gives the paths
 * in the step that any of them changed. Entries of lists are `*`.
 */
export async function exploreForm(stepName) {
  const changed = new Set();
  const switchesOnTheWay = new Set();
  const pane = document.querySelector('.side-pane');
  const kept = () => sessionStorage.getItem(Object.keys(sessionStorage).find((key) => key.includes('.workflow.')));
  const current = () => JSON.parse(kept()).job.steps[stepName];
  const controls = () => [
    ...pane.querySelectorAll(
      '.pane-body :is(input, select, textarea, [contenteditable=true], .entries > .row > button)',
    ),
  ];
  const labelOf = (control) => control.labels?.[0]?.textContent ?? control.textContent;

  function compare(before, after, path) {
    if (after === undefined || JSON.stringify(before) === JSON.stringify(after)) return;
    // A field that comes into being empty, with the object around it, has not been edited.
    if (after !== '') changed.add(path.join('.'));
    if (typeof after !== 'object' || after === null) return;
    for (const key of Object.keys(after))
      compare(before?.[key], after[key], [...path, Array.isArray(after) ? '*' : key]);
  }

  async function work(gesture, isFollowed = true) {
    const [before, known] = [current(), controls()];
    await gesture();
    // React draws and then keeps the work in tasks of its own. This one runs only when no other is waiting.
    await scheduler.postTask(() => {}, { priority: 'background' });
    compare(before, current(), []);
    if (isFollowed) await explore(known);
  }

  function enter(control, text) {
    Object.getOwnPropertyDescriptor(Object.getPrototypeOf(control), 'value').set.call(control, text);
    control.dispatchEvent(new Event(control.tagName === 'SELECT' ? 'change' : 'input', { bubbles: true }));
  }

  /** An editor may read what was typed into it as late as the next frame. */
  function typeInEditor(text) {
    document.execCommand('insertText', false, text);
    return new Promise((resolve) => requestAnimationFrame(resolve));
  }

  async function explore(known) {
    for (const details of pane.querySelectorAll('details')) details.open = true;
    // From the bottom up, since a choice replaces what lies below it.
    for (const control of controls()
      .filter((each) => !known.includes(each))
      .reverse()) {
      if (!control.isConnected || control.type === 'file' || labelOf(control) === 'Inside the loop') continue;
      if (control.tagName === 'SELECT') {
        const values = [...control.options].map(({ value }) => value).filter((value) => value !== control.value);
        const isTask = labelOf(control) === 'Type of task';
        for (const value of values.slice(0, isTask ? 1 : 8)) await work(() => enter(control, value), !isTask);
      } else if (control.type === 'checkbox') {
        // Two switches that each bring the other back would lead round for ever.
        const label = labelOf(control);
        if (switchesOnTheWay.has(label)) continue;
        switchesOnTheWay.add(label);
        await work(() => control.click());
        await work(() => control.click());
        switchesOnTheWay.delete(label);
      } else if (control.type === 'radio' || control.tagName === 'BUTTON') {
        await work(() => control.click());
      } else {
        control.focus();
        await work(() =>
          control.isContentEditable ? typeInEditor('7') : enter(control, control.type === 'date' ? '2026-01-01' : '7'),
        );
        await work(() => control.blur());
      }
    }
  }

  await explore([]);
  return [...changed];
}
