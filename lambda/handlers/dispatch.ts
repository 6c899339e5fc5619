import { asObject, asText } from '../../core/util/json';
import { dispatch } from '../dispatch/dispatch';
import { guarded } from '../runtime/telemetry';

export const handler = guarded((event: unknown, context) =>
  dispatch(asText(asObject(event).id) ?? context.awsRequestId, context),
);
