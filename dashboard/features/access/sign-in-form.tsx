import { type ReactNode, useState } from 'react';
import { signOut } from '../../api/account.ts';
import { Button } from '../../ui/button.tsx';
import { Notice } from '../../ui/feedback.tsx';
import { TextField } from '../../ui/forms/fields.tsx';
import { FormState } from '../../ui/forms/form-state.tsx';
import { fieldErrors, SubmitError } from '../../ui/forms/submit-error.tsx';
import { useOnce } from '../../ui/use-action.ts';

export function AuthCard({ title, children }: { title: string; children: ReactNode }) {
  return (
    <main className="auth-page">
      <title>{title}</title>
      <div className="card">
        <img src="/mark.svg" alt="" width={36} height={36} />
        <h1>{title}</h1>
        {children}
      </div>
    </main>
  );
}

interface Props<Document> {
  submitLabel: string;
  onSubmit(document: Document): Promise<unknown>;
  /** A message that replaces the form after a successful submit. */
  done?: string;
  children?: ReactNode;
}

export function AuthForm<Document>({ submitLabel, onSubmit, done, children }: Props<Document>) {
  const [document, setDocument] = useState({} as Document);
  const submit = useOnce({ mutationFn: onSubmit, isExclusive: true });
  const errors = fieldErrors(submit.error);
  if (done && submit.isSuccess) return <Notice tone="good">{done}</Notice>;
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        submit.mutate(document);
      }}
    >
      <FormState value={document} onChange={setDocument} errors={errors}>
        {children}
      </FormState>
      {!errors.some(({ keys }) => String(keys[0]) in Object(document)) && <SubmitError error={submit.error} />}
      <Button type="submit" tone="primary" busy={submit.isPending}>
        {submitLabel}
      </Button>
    </form>
  );
}

export const SignOutButton = ({ label = 'Sign out' }) => (
  <div className="secondary">
    <AuthForm submitLabel={label} onSubmit={signOut} />
  </div>
);

export const EmailField = () => <TextField at="email" label="Email" type="email" autoComplete="username" required />;

/** A hidden field that tells a password manager which account the password belongs to. */
export const AccountHint = ({ email = '' }) => (
  <input type="email" autoComplete="username" value={email} readOnly hidden />
);

export const PasswordField = ({ at = 'password', label = 'Password' }) => (
  <TextField at={at} label={label} type="password" autoComplete="current-password" required keepSpaces />
);

export const NewPasswordField = () => (
  <TextField
    at="password"
    label="New password"
    type="password"
    autoComplete="new-password"
    required
    hint="At least 12 characters."
  />
);
