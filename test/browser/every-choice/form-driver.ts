/**
 * Runs in the page, before the portal does. It records the portal's writes, and adds `formDriver`, which lists and
 * makes a form's choices. A choice is written as `Label = Option`, `Label = …` for a text field, or `+ Button`.
 */
export function installFormDriver() {
  const changesNothing = /preview|\/check$|\/live\/|\/uploads/;
  const { fetch } = window;
  let pending = 0;
  let writes = [];
  window.fetch = async (url, init = {}) => {
    if (/[?&]wait=/.test(url)) return fetch(url, init);
    pending++;
    try {
      const response = await fetch(url, init);
      const answer = await response.clone().text();
      if (init.method !== 'GET' && !changesNothing.test(url))
        writes.push({ request: `${init.method} ${url} ${init.body ?? ''}`, status: response.status, answer });
      return response;
    } finally {
      pending--;
    }
  };

  /** React renders in later tasks, and a background task runs only after those. */
  const rendered = () => scheduler.postTask(() => {}, { priority: 'background' });
  async function settle() {
    const deadline = Date.now() + 60_000;
    for (let quiet = 0; quiet < 3; ) {
      if (Date.now() > deadline) throw new Error(`The page is still busy, with ${pending} requests open.`);
      await new Promise((resolve) => setTimeout(resolve));
      await rendered();
      quiet = pending > 0 || document.querySelector('button > .spin') ? 0 : quiet + 1;
    }
  }

  const controlsIn = (root) => {
    const form = document.querySelector(root);
    for (const details of form.querySelectorAll('details')) details.open = true;
    return [
      ...form.querySelectorAll(
        'input, select, textarea, [contenteditable=true], button:has(.lucide-plus):not([aria-haspopup], [aria-expanded])',
      ),
    ].filter((control) => !control.disabled && !control.readOnly && !['file', 'search'].includes(control.type));
  };
  function labelOf(control) {
    const labelledBy = document.getElementById(control.getAttribute('aria-labelledby'));
    const own = (control.labels?.[0] ?? labelledBy)?.textContent ?? control.ariaLabel ?? control.textContent;
    const legend = control.closest('.choices')?.parentElement.querySelector('legend');
    return legend ? `${legend.textContent}: ${own.trim()}` : own.trim();
  }
  const isEmpty = (control) =>
    control.isContentEditable
      ? Boolean(control.querySelector('.cm-placeholder')) || control.textContent === ''
      : control.value === '';

  function setValue(control, text) {
    Object.getOwnPropertyDescriptor(Object.getPrototypeOf(control), 'value').set.call(control, text);
    control.dispatchEvent(new Event(control.tagName === 'SELECT' ? 'change' : 'input', { bubbles: true }));
  }
  async function type(control, samples) {
    const byType = { number: String(Math.max(1, Number(control.min))), date: '2026-01-01' };
    const sample = samples[labelOf(control)] ?? byType[control.type] ?? 'a';
    control.focus();
    if (control.isContentEditable) document.execCommand('insertText', false, sample);
    else setValue(control, sample);
    // An editor may read what was typed into it as late as the next frame.
    if (control.isContentEditable) await new Promise((resolve) => requestAnimationFrame(resolve));
    await rendered();
    control.blur();
  }

  function choicesOf(control) {
    const label = labelOf(control);
    const click = () => control.click();
    if (control.tagName === 'BUTTON') return [{ name: `+ ${label}`, make: click }];
    if (control.type === 'radio') return [{ name: label.replace(': ', ' = '), isMade: control.checked, make: click }];
    if (control.type === 'checkbox')
      return [true, false].map((isOn) => ({
        name: `${label} = ${isOn ? 'on' : 'off'}`,
        isMade: control.checked === isOn,
        make: click,
      }));
    if (control.tagName !== 'SELECT')
      return [{ name: `${label} = …`, isMade: !isEmpty(control), make: (samples) => type(control, samples) }];
    return [...control.options].map(({ text, value, selected }) => ({
      name: `${label} = ${text}`,
      isMade: selected,
      make: () => setValue(control, value),
    }));
  }
  const choicesIn = (root) => controlsIn(root).flatMap(choicesOf);

  /** Fills in the blank fields that are required or are marked as wrong, as a user would. Returns whether there were any. */
  async function fillBlanks(root, samples) {
    const isUnchosen = (control) => control.selectedOptions?.[0]?.text === 'Choose…' || control.value === '""';
    const isBlank = (control) =>
      control.tagName === 'SELECT'
        ? isUnchosen(control) && control.options.length > 1
        : (control.required || control.ariaInvalid === 'true') && control.tagName !== 'BUTTON' && isEmpty(control);
    await settle();
    const tried = new Set();
    const nextBlank = () => controlsIn(root).find((each) => isBlank(each) && !tried.has(each));
    for (let control = nextBlank(); control; control = nextBlank()) {
      tried.add(control);
      if (control.tagName !== 'SELECT') await type(control, samples);
      else {
        const options = [...control.options];
        setValue(control, (options.find(({ text }) => text === samples[labelOf(control)]) ?? options[1]).value);
      }
      await settle();
    }
    return tried.size > 0;
  }

  window.formDriver = {
    fillBlanks,
    async list(root) {
      await settle();
      return choicesIn(root).map(({ name, isMade }) => ({ name, isMade }));
    },
    /** Makes the choices in order. One that is among `ifOffered` is left out if the form lacks it. */
    async choose(root, names, samples, ifOffered) {
      for (const name of names) {
        await fillBlanks(root, samples);
        const choice = choicesIn(root).findLast((each) => each.name === name && !each.isMade);
        if (choice) await choice.make(samples);
        else if (!ifOffered.includes(name) && !choicesIn(root).some((each) => each.name === name))
          throw new Error(`The form lacks "${name}".`);
      }
    },
    /** The writes since the last call, and the errors that the page shows. */
    async outcome(root) {
      await settle();
      const shown = [...document.querySelectorAll('.field-error, [role=alert], .toast[data-tone=bad], .error-list li')];
      const invalid =
        document.querySelector(root)?.closest('form, dialog')?.querySelectorAll(':is(input, textarea):invalid') ?? [];
      const errors = [
        ...shown.map((each) => each.textContent),
        ...[...invalid].map((control) => `${labelOf(control)}: ${control.validationMessage}`),
      ];
      const made = writes;
      writes = [];
      return { writes: made, errors };
    },
  };
}
