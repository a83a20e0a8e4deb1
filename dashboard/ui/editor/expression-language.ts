import { autocompletion, type Completion, type CompletionContext } from '@codemirror/autocomplete';
import { StreamLanguage } from '@codemirror/language';
import type { EditorView } from '@codemirror/view';
import { ParseError, readToken, type Token } from '../../../core/expression/tokens.ts';
import { reservedWords } from '../../../core/expression/tree.ts';
import type { Scope } from './expression-check.ts';
import { builtInSymbols, type ExpressionSymbol, symbolsInScope } from './expression-symbols.ts';

/** Returns undefined if no valid token starts at `from`, as with an unclosed quote. */
function tokenAt(source: string, from: number, previous?: Token): Token | undefined {
  try {
    return readToken(source, from, previous);
  } catch (thrown) {
    if (thrown instanceof ParseError) return undefined;
    throw thrown;
  }
}

function tokenStyle({ kind, key, end }: Token, line: string): string {
  if (kind === 'text') return 'string';
  if (kind === 'numeral') return 'number';
  if (kind === 'sign') return 'operator';
  if (kind === 'word' && (reservedWords.has(key!) || key === 'end')) return 'keyword';
  return kind === 'word' && line[end] === '(' ? 'macroName' : 'propertyName';
}

/** Syntax highlighting that uses the real tokenizer. In a template, only the `${…}` placeholders are highlighted. */
const language = (isTemplate: boolean) =>
  StreamLanguage.define<{ isInside: boolean; isInComment: boolean; previous?: Token }>({
    startState: () => ({ isInside: !isTemplate, isInComment: false }),
    languageData: { closeBrackets: { brackets: isTemplate ? ['{'] : ['(', '[', "'", '"'] } },
    token(stream, state) {
      if (stream.sol()) state.previous = undefined;
      if (!state.isInside) {
        if (stream.match('$${')) return null;
        state.isInside = Boolean(stream.match('${'));
        if (!state.isInside) stream.next();
        return state.isInside ? 'keyword' : null;
      }
      if (state.isInComment || stream.match('/*')) {
        state.isInComment = !stream.match(/^.*?\*\//);
        if (state.isInComment) stream.skipToEnd();
        return 'comment';
      }
      if (stream.eatSpace()) return null;
      const token = tokenAt(stream.string, stream.pos, state.previous);
      state.previous = token;
      if (!token) {
        stream.next();
        return null;
      }
      stream.pos = token.end;
      state.isInside = !(isTemplate && token.key === '}');
      return state.isInside ? tokenStyle(token, stream.string) : 'keyword';
    },
  });

/** Returns the expression source before the cursor, or undefined if the cursor is in a template's plain text. */
const expressionBefore = (text: string, isTemplate: boolean) => (isTemplate ? /\$\{([^}]*)$/.exec(text)?.[1] : text);

/** Returns the name of the innermost function call that is still unclosed at the end of `before`. */
export function unclosedFunctionName(before: string): string | undefined {
  const open: (string | undefined)[] = [];
  let previous: Token | undefined;
  for (let token = tokenAt(before, 0); token && token.kind !== 'end'; token = tokenAt(before, token.end, token)) {
    if (token.key === '(') open.push(previous?.kind === 'word' ? previous.key : undefined);
    if (token.key === ')') open.pop();
    previous = token;
  }
  return open.findLast(Boolean);
}

/** Inserts a symbol at `range`. A function wraps the selection, and the cursor ends up inside its brackets. */
export function insertSymbol(
  view: EditorView,
  symbol: ExpressionSymbol,
  isTemplate: boolean,
  range = view.state.selection.main as { from: number; to: number },
) {
  const { from, to } = range;
  const { main } = view.state.selection;
  const needsPlaceholder = expressionBefore(view.state.sliceDoc(0, from), isTemplate) === undefined;
  const isCall = symbol.kind === 'function' && view.state.sliceDoc(to, to + 1) !== '(';
  const inner = isCall ? `${symbol.text}(${view.state.sliceDoc(main.from, main.to)})` : symbol.text;
  const insert = needsPlaceholder ? `\${${inner}}` : inner;
  const cursorOffsetFromEnd = isCall && symbol.takesArguments ? 1 + Number(needsPlaceholder) : 0;
  view.dispatch({
    changes: { from, to, insert },
    selection: { anchor: from + insert.length - cursorOffsetFromEnd },
    userEvent: 'input.complete',
  });
}

const keywords = [...reservedWords, 'end'].map((label): Completion => ({ label, type: 'keyword', boost: -10 }));

/** A name and its members at the end of a text. A member may be in brackets, as in `steps.[my step].row`. */
const dottedName = /(?<![\p{L}\p{N}_.])[\p{L}_](?:[\p{L}\p{M}\p{N}_.]|(?<=\.)\[[^\]]*(?:\]|$))*$/u;

function complete(context: CompletionContext, scope: Scope, isTemplate: boolean) {
  const before = expressionBefore(context.state.sliceDoc(0, context.pos), isTemplate);
  if (before === undefined) return null;
  const unclosed = before.replace(/'[^']*'|"[^"]*"|\[[^\]]*\]|\/\*.*?\*\//gs, '_');
  if (/^[^[]*(['"]|\/\*)/.test(unclosed)) return null;
  const bracketed = /(?<![\p{L}\p{N}_).])\[[^\]]*$/u.test(unclosed) ? context.matchBefore(/\[[^\][]*/) : null;
  const typed = bracketed?.text.slice(1) ?? dottedName.exec(before)?.[0];
  if (typed === undefined && !context.explicit && !(isTemplate && before === '')) return null;
  const symbols = [
    ...symbolsInScope(scope),
    ...(bracketed ? [] : builtInSymbols.filter(({ kind }) => kind === 'function')),
  ];
  const options = symbols.map(
    (symbol): Completion => ({
      label: symbol.name,
      type: symbol.kind,
      detail: symbol.kind === 'function' ? symbol.usage!.slice(symbol.name.length) : symbol.type,
      info: symbol.summary,
      boost: symbol.kind === 'function' ? 0 : 50,
      apply(view, _, from, to) {
        const isClosed = (bracketed || /\[[^\]]*$/.test(typed ?? '')) && view.state.sliceDoc(to, to + 1) === ']';
        insertSymbol(view, symbol, isTemplate, { from: bracketed ? from - 1 : from, to: isClosed ? to + 1 : to });
      },
    }),
  );
  return { from: context.pos - (typed?.length ?? 0), options: bracketed ? options : [...options, ...keywords] };
}

export const expressionLanguage = (scope: () => Scope, isTemplate: boolean) => [
  language(isTemplate),
  autocompletion({ override: [(context) => complete(context, scope(), isTemplate)] }),
];
