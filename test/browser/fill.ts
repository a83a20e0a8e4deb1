let isTaught = false;

/**
 * From this call on, `fill` works as a person would. It waits while a form is being saved, since an inert field drops
 * the text unnoticed. In an editor it selects all by keys, then types: an editor that is just taking the focus may put
 * its own selection back, and the text would be added to the old.
 */
export function fillAsPeopleDo(page) {
  if (isTaught) return;
  isTaught = true;
  const locators = Object.getPrototypeOf(page.locator('body'));
  const { fill } = locators;
  locators.fill = async function (text, options) {
    await this.page().locator('fieldset[inert]').waitFor({ state: 'detached' });
    if (!(await this.evaluate((element) => element.matches('.cm-content')))) return fill.call(this, text, options);
    await this.press('ControlOrMeta+a');
    const { keyboard } = this.page();
    await (text === '' ? keyboard.press('Delete') : keyboard.insertText(text));
  };
}
