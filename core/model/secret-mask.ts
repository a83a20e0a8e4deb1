/** Replaces a secret in a `GET` response. In a `PUT`, this value keeps the saved secret. */
export const secretMask = '********';
