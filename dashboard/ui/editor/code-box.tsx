import { acceptCompletion, closeBrackets, closeBracketsKeymap } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { bracketMatching, syntaxHighlighting } from '@codemirror/language';
import { setDiagnostics } from '@codemirror/lint';
import { Annotation, Compartment, EditorState, type Extension, Transaction } from '@codemirror/state';
import { EditorView, keymap, placeholder as showPlaceholder } from '@codemirror/view';
import { classHighlighter } from '@lezer/highlight';
import { CircleAlert } from 'lucide-react';
import { type RefObject, useEffectEvent, useLayoutEffect, useRef, useState } from 'react';
import '../../styles/editor.css';

/** An error between the character offsets `start` and `end`. An error without offsets is about the whole text. */
export interface Diagnostic {
  message: string;
  start?: number;
  end?: number;
}

export type ViewRef = RefObject<EditorView | undefined>;
export const useView = (): ViewRef => useRef<EditorView>(undefined);

interface Props {
  view: ViewRef;
  value: string;
  onChange(value: string): void;
  label: string;
  describedBy?: string;
  /** CodeMirror extensions. Changes to this prop after mounting are ignored. */
  extensions: Extension;
  diagnostics: Diagnostic[];
  placeholder?: string;
  readOnly?: boolean;
  autoFocus?: boolean;
  className?: string;
}

const externalChange = Annotation.define<true>();

/** An error at the very end of the text, such as a missing bracket, is marked on the last character. */
function markedRange({ start = 0, end = start }: Diagnostic, length: number) {
  const to = Math.min(Math.max(end, start + 1), length);
  return { from: Math.max(0, Math.min(start, to - 1)), to };
}

/** Handles typing over a selection. Chrome would add an inline style, which violates the content security policy. */
const overtypeHandler = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    const selection = getSelection();
    if (inputType !== 'insertText' || !data || selection?.isCollapsed !== false || view.state.readOnly) return false;
    // CodeMirror may not have synced its selection with the browser's yet.
    if (view.state.selection.main.empty) {
      const anchor = view.posAtDOM(selection.anchorNode!, selection.anchorOffset);
      view.dispatch({ selection: { anchor, head: view.posAtDOM(selection.focusNode!, selection.focusOffset) } });
    }
    const { state } = view;
    const { from, to } = state.selection.main;
    const typed = () => state.update(state.replaceSelection(data), { userEvent: 'input.type', scrollIntoView: true });
    const isHandled = state.facet(EditorView.inputHandler).some((handle) => handle(view, from, to, data, typed));
    if (!isHandled) view.dispatch(typed());
    return true;
  },
});

/** CodeMirror as a controlled input. */
export function CodeBox(props: Props) {
  const { view, value, label, describedBy, diagnostics, placeholder, readOnly = false, className = '' } = props;
  const parent = useRef<HTMLDivElement>(null);
  const lastMarked = useRef<string>(undefined);
  const [settings] = useState(() => new Compartment());
  const report = useEffectEvent((text: string) => props.onChange(text));
  const create = useEffectEvent(() => {
    const extensions = [
      props.extensions,
      overtypeHandler,
      history(),
      bracketMatching(),
      closeBrackets(),
      syntaxHighlighting(classHighlighter),
      keymap.of([{ key: 'Tab', run: acceptCompletion }, ...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap]),
      settings.of([]),
      EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        if (docChanged && !transactions.some((each) => each.annotation(externalChange))) report(state.doc.toString());
      }),
    ];
    const editor = new EditorView({ parent: parent.current!, doc: value, extensions });
    if (props.autoFocus) editor.focus();
    return editor;
  });
  useLayoutEffect(() => {
    const editor = create();
    view.current = editor;
    lastMarked.current = undefined;
    return () => editor.destroy();
  }, [view]);

  const isInvalid = diagnostics.length > 0;
  useLayoutEffect(() => {
    const attributes = {
      'aria-label': label,
      tabindex: '0',
      ...(describedBy && { 'aria-describedby': describedBy }),
      ...(isInvalid && { 'aria-invalid': 'true' }),
    };
    const effects = settings.reconfigure([
      EditorView.contentAttributes.of(attributes),
      EditorState.readOnly.of(readOnly),
      placeholder ? showPlaceholder(placeholder) : [],
    ]);
    view.current!.dispatch({ effects });
  }, [view, settings, label, describedBy, isInvalid, readOnly, placeholder]);

  useLayoutEffect(() => {
    const { state } = view.current!;
    if (state.doc.eq(state.toText(value))) return;
    view.current!.dispatch({
      changes: { from: 0, to: state.doc.length, insert: value },
      annotations: [externalChange.of(true), Transaction.addToHistory.of(false)],
    });
  }, [view, value]);

  // A dispatch drops typed text that the editor has not read yet, so a render that changes no mark must not cause one.
  useLayoutEffect(() => {
    const marked = JSON.stringify([diagnostics, value]);
    if (marked === lastMarked.current) return;
    lastMarked.current = marked;
    const { state } = view.current!;
    const marks = diagnostics
      .filter(({ start }) => start !== undefined)
      .map((each) => ({ ...markedRange(each, state.doc.length), message: each.message, severity: 'error' as const }));
    view.current!.dispatch(setDiagnostics(state, marks));
  }, [view, diagnostics, value]);

  return <div ref={parent} className={`code-box ${className}`} />;
}

/** Lists the diagnostics. Clicking one selects its range in the editor. */
export function DiagnosticList({ view, diagnostics }: { view: ViewRef; diagnostics: Diagnostic[] }) {
  function show(diagnostic: Diagnostic) {
    const editor = view.current!;
    const { from, to } = markedRange(diagnostic, editor.state.doc.length);
    if (diagnostic.start !== undefined)
      editor.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
    editor.focus();
  }
  return (
    <ul className="diagnostics">
      {diagnostics.map((each) => (
        <li key={`${each.start} ${each.message}`}>
          <button type="button" onClick={() => show(each)}>
            <CircleAlert />
            {each.message}
          </button>
        </li>
      ))}
    </ul>
  );
}
