import { asObject, asText } from '../../core/util/json';
import { dispatch } from '../dispatch/dispatch';
import { withSafeErrors } from '../runtime/safe-errors';

export const handler = withSafeErrors((event: unknown, context) =>
  dispatch(asText(asObject(event).id) ?? context.awsRequestId, context),
);
