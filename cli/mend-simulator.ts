import type { QUEUES_PLUGIN, R2_PLUGIN } from 'miniflare';

/** Changes the source of the Durable Object with which a plugin of Miniflare's simulates its service. */
export function mendSimulator(plugin: typeof R2_PLUGIN | typeof QUEUES_PLUGIN, mend: (source: string) => string) {
  const { getServices } = plugin;
  plugin.getServices = async (options: unknown) => {
    const result = await getServices(options as never);
    for (const service of Array.isArray(result) ? result : []) {
      const modules =
        'worker' in service && service.worker && 'modules' in service.worker ? service.worker.modules : [];
      for (const module of modules ?? []) {
        if ('esModule' in module && module.esModule?.includes('class extends MiniflareDurableObject'))
          module.esModule = mend(module.esModule);
      }
    }
    return result;
  };
}
