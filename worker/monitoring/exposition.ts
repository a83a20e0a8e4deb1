export const expositionType = 'text/plain; version=0.0.4; charset=utf-8';

/** A sample with no value is left out. */
export type Sample = [labels: Record<string, string>, value: number | boolean | null | undefined];

const quoted = (text: string) => `"${text.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n')}"`;

/** One metric in Prometheus's text format. A name that ends in `_total` is a counter. */
export function metric(name: string, help: string, samples: Sample[], common: Record<string, string> = {}): string {
  const lines = samples.flatMap(([labels, value]) => {
    const pairs = Object.entries({ ...common, ...labels }).map(([label, text]) => `${label}=${quoted(text)}`);
    return value == null ? [] : `millrace_${name}${pairs.length > 0 ? `{${pairs}}` : ''} ${Number(value)}\n`;
  });
  const type = name.endsWith('_total') ? 'counter' : 'gauge';
  return `# HELP millrace_${name} ${help}\n# TYPE millrace_${name} ${type}\n${lines.join('')}`;
}
