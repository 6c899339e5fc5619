import { asObject, asText } from '../../core/util/json';
import { dispatch } from '../dispatch/dispatch';
import { withSafeErrors } from '../runtime/safe-errors';

export const handler = withSafeErrors((event: unknown, context) => {
  const triggerId = asText(asObject(event).id) ?? context.awsRequestId;
  return dispatch(triggerId, context);
});
