import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { ApiError, send } from '../api/request.ts';
import { credentials, signIn } from '../api/session.ts';
import { Labelled } from '../forms/fields.tsx';
import { Button } from '../ui/button.tsx';

export function SignIn() {
  const [key, setKey] = useState('');
  const attempt = useMutation({
    async mutationFn(given: string) {
      if (!/^[!-~]+$/.test(given)) throw new ApiError(401, {});
      await send('GET', ['tenant'], { headers: credentials(given) });
      signIn(given);
    },
  });
  const { error } = attempt;
  const fault =
    error instanceof ApiError && error.status === 401
      ? 'This key is not valid. Check that you copied all of it.'
      : error?.message;
  return (
    <main className="front-door">
      <title>Sign in · Millrace</title>
      <form
        className="card"
        onSubmit={(event) => {
          event.preventDefault();
          attempt.mutate(key.trim());
        }}
      >
        <img src="/mark.svg" alt="" width={36} height={36} />
        <h1>Sign in to Millrace</h1>
        <Labelled
          label="API key"
          fault={fault}
          hint="Paste your workspace's key, or open the link that npm start printed."
        >
          {(control) => (
            <input
              {...control}
              type="password"
              required
              autoComplete="current-password"
              value={key}
              onChange={({ target }) => setKey(target.value)}
            />
          )}
        </Labelled>
        <Button type="submit" tone="primary" busy={attempt.isPending}>
          Sign in
        </Button>
      </form>
    </main>
  );
}
