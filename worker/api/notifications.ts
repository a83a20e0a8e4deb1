import { deliveryFilter } from '../../core/model/delivery.ts';
import { usageNotifications } from '../../core/model/notification.ts';
import { bodyOf } from './body.ts';
import { queryOf, router } from './context.ts';

export const notificationRoutes = router()
  .get('/deliveries', async (c) => c.json(await c.var.tenant.deliveries.list(queryOf(c, deliveryFilter))))
  .post('/deliveries/:id/retry', async (c) => c.json(await c.var.tenant.deliveries.retry(c.req.param('id')), 202))
  .get('/usage/notifications', async (c) => c.json(await c.var.tenant.usageNotifications.get()))
  .put('/usage/notifications', async (c) =>
    c.json(await c.var.tenant.usageNotifications.put(await bodyOf(c, usageNotifications))),
  );
