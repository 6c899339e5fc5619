import { type Scope, scopeName } from '../../core/util/arn';
import { UserError } from '../../core/util/errors';

/** SQS can deliver a message twice. The scan that loses a write stops, and leaves the scope to the other. */
export class Superseded extends UserError {
  override readonly name = 'Superseded';
}

export function requireWritten(isWritten: boolean, scope: Scope): void {
  if (!isWritten) throw new Superseded(`Another scan of ${scopeName(scope)} wrote first.`);
}
