import { z } from 'zod';

export const passwordLength = { least: 12, most: 128 };

export const newPassword = z
  .string()
  .min(passwordLength.least, `A password has at least ${passwordLength.least} characters.`)
  .max(passwordLength.most, `A password has at most ${passwordLength.most} characters.`);

export interface SessionView {
  user: { email: string; name: string } | null;
  tenants: { id: string; name: string }[];
  /** Which ways in the operator has opened, besides an invitation. */
  signUp: boolean;
  oidc: boolean;
}

export interface InvitationView {
  /** Only where the service sends no mail, for the inviter to pass on. */
  link?: string;
  expiresAt: string;
  mailed: boolean;
}
