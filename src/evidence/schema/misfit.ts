// Why a stored file does not fit its schema.
import type { ErrorObject } from 'ajv';
import { dotted } from '../../contract/problems.ts';
import { UsageError } from '../../errors.ts';
import { plain } from '../../formats/escape.ts';
import { instant } from './parts.ts';

export function misfit(errors: ErrorObject[] | null | undefined): string {
  const [error] = errors ?? [];
  if (!error) return 'it does not fit the schema';
  const where = dotted(error.instancePath.split('/').slice(1)) || 'it';
  if (error.params.pattern === instant.pattern) return `${where} must be a time in UTC, like 2026-01-02T03:04:05Z`;
  const { allowedValues, allowedValue, additionalProperty } = error.params;
  const detail = allowedValues?.join(', ') ?? allowedValue ?? additionalProperty;
  return `${where} ${error.message}${detail === undefined ? '' : ` (${String(detail).slice(0, 120)})`}`;
}

export function refuseNewer(name: string, what: string, version: unknown, known: number): void {
  if (typeof version !== 'number' || version <= known) return;
  throw new UsageError(
    plain(`${name} is a ${what} of version ${version}, and this sandproof reads version ${known}; upgrade sandproof`),
  );
}
