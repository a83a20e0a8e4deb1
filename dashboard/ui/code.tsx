import { CopyButton } from './button.tsx';

export function Code({ text, label }: { text: string; label: string }) {
  return (
    <div className="code">
      <pre>{text}</pre>
      <CopyButton text={text} label={`Copy ${label}`} />
    </div>
  );
}
