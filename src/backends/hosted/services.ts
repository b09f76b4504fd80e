import type { Around, Service } from './service.ts';

export async function serviceFor(setting: Around): Promise<Service> {
  const { http, mcp, jupyter, module = '', options = {}, probe } = setting.sandbox;
  if (http) return (await import('../http/service.ts')).httpService(http);
  if (mcp) return (await import('../mcp/service.ts')).mcpService(mcp, setting);
  if (jupyter) return (await import('../jupyter/service.ts')).jupyterService(jupyter);
  return (await import('../module/service.ts')).moduleService(module, options, probe);
}
