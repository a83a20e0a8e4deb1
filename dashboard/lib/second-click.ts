// The first click of a double click may close a dialog, open a page or get a fast response. The second click must
// then neither act again nor land on whatever has taken the control's place. Other quick clicks, as on Undo, all count.

const controls = 'button, a, label, [role=menuitem], [role=option]';

let firstTarget: Element | undefined;

/** Makes the rest of the present double click do nothing, even on the same control. */
export function ignoreSecondClick() {
  firstTarget = undefined;
}

function swallow(event: Event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

function onClick(event: MouseEvent) {
  if (event.detail === 0 || !(event.target instanceof Element)) return;
  // A click on a label is followed by one on its input, and both are the same control.
  const element = (event.target as HTMLInputElement).labels?.[0] ?? event.target;
  const target = element.closest(controls) ?? element;
  if (event.detail === 1) firstTarget = target;
  else if (target !== firstTarget) swallow(event);
}

/** Holding Enter down would press each button that gets the focus in turn. */
function onKeyDown(event: KeyboardEvent) {
  const canPress = event.target instanceof Element && event.target.matches(`input, ${controls}`);
  if (event.key === 'Enter' && event.repeat && canPress) swallow(event);
}

export function guardAgainstSecondClicks() {
  addEventListener('click', onClick, true);
  addEventListener('keydown', onKeyDown, true);
}
