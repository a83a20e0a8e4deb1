import { env } from 'cloudflare:workers';

/** Stands in for the module of the same name, and has Node write the file. */
export async function parquetOf(...request) {
  const response = await env.PARQUET_OF.fetch('http://node/', { method: 'POST', body: JSON.stringify(request) });
  if (!response.ok) throw new Error(await response.text());
  return Buffer.from(await response.arrayBuffer());
}
