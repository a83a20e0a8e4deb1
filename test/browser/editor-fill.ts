let isTaught = false;

/**
 * `fill` selects through the DOM, and an editor that is just taking the focus may put its own selection back, so the
 * text is added to the old. From this call on, an editor is filled as a person would: select all by keys, then type.
 */
export function fillEditorsByKeys(page) {
  if (isTaught) return;
  isTaught = true;
  const locators = Object.getPrototypeOf(page.locator('body'));
  const { fill } = locators;
  locators.fill = async function (text, options) {
    if (!(await this.evaluate((element) => element.matches('.cm-content')))) return fill.call(this, text, options);
    await this.press('ControlOrMeta+a');
    const { keyboard } = this.page();
    await (text === '' ? keyboard.press('Delete') : keyboard.insertText(text));
  };
}
