import { z } from 'zod';

export const passwordLength = { least: 12, most: 128 };

export const newPassword = z
  .string()
  .min(passwordLength.least, `A password has at least ${passwordLength.least} characters.`)
  .max(passwordLength.most, `A password has at most ${passwordLength.most} characters.`);
