import { z } from 'zod';
import type { Notice } from '../notifications/notice.ts';
import type { Cause } from '../workflow/state.ts';
import type { ChannelConnection } from './connection.ts';
import { pageQuery } from './filters.ts';

export type Channel = 'email' | ChannelConnection['type'];

/** `refused` is ours: the recipient may not be told. `failed` is the other side's, or the network's. */
export const deliveryStates = ['pending', 'delivered', 'failed', 'refused'] as const;
export type DeliveryState = (typeof deliveryStates)[number];

/** One line of the delivery log: one notice for one recipient. */
export interface DeliveryView {
  id: string;
  kind: Notice['kind'];
  job?: string;
  runId?: string;
  channel: Channel;
  /** An address, or the name of a connection. */
  to: string;
  subject: string;
  state: DeliveryState;
  /** Why it has not arrived. */
  reason?: string;
  message: string;
  createdAt: string;
  nextAttemptAt?: string;
  attempts: ({ at: string } & Cause)[];
}

export const deliveryFilter = z.strictObject({
  ...pageQuery.shape,
  job: z.string().optional(),
  run: z.string().optional(),
  state: z.enum(deliveryStates).optional(),
});
export type DeliveryFilter = z.infer<typeof deliveryFilter>;
