import type { EnvironmentName } from '../../core/contract/function-contract';
import { UserError } from '../../core/util/errors';

export function environment(name: EnvironmentName): string {
  const value = process.env[name];
  if (value === undefined) {
    throw new UserError(
      `The environment variable ${name} is not set: deploy this function with the DriftWatch construct.`,
    );
  }
  return value;
}
