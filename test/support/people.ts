import { apiClient } from './api-client.ts';

let made = 0;

export async function clientWithKey(owner, request = {}) {
  const { id, secret } = await owner.post('/keys', { name: 'Test', ...request });
  return { ...apiClient(owner.url, secret), keyId: id };
}

/** A client for a new service account of the owner's tenant. */
export async function clientAs(owner, role, connections) {
  const name = `${role}-${++made}`;
  await owner.put(`/service-accounts/${name}`, { role, connections });
  return { ...(await clientWithKey(owner, { serviceAccount: name })), name };
}

export const quickJob = { steps: { only: { type: 'expression', assignments: [{ variable: 'n', value: '1' }] } } };

export const statusOf = async (client, method, path, body?) => (await client.send(method, path, body)).status;
