// Changes that are always shown, and fail the gate only on request.
import { UsageError } from '../../base/errors.ts';

export const FAIL_ON = { kernel: /^host\.(kernel|sandboxKernel)$/, image: /^image\./ };
export type FailOn = keyof typeof FAIL_ON;

export function failOnNames(names: readonly string[]): FailOn[] {
  const wrong = names.find((name) => !Object.hasOwn(FAIL_ON, name));
  if (wrong !== undefined)
    throw new UsageError(`--fail-on takes ${Object.keys(FAIL_ON).join(' and ')}, not ${JSON.stringify(wrong)}`);
  return [...new Set(names)] as FailOn[];
}
