import { z } from 'zod';
import type { ChannelConnection } from './connection.ts';
import { pageQuery } from './filters.ts';

export type Channel = 'email' | ChannelConnection['type'];

/** `refused` is ours: the recipient may not be told. `failed` is the other side's, or the network's. */
export const deliveryStates = ['pending', 'delivered', 'failed', 'refused'] as const;
export type DeliveryState = (typeof deliveryStates)[number];

export const deliveryFilter = z.strictObject({
  ...pageQuery.shape,
  job: z.string().optional(),
  run: z.string().optional(),
  state: z.enum(deliveryStates).optional(),
});
export type DeliveryFilter = z.infer<typeof deliveryFilter>;
