import { asObject, asText } from '../../core/json';
import { dispatch } from '../dispatch';
import { guarded } from '../telemetry';

export const handler = guarded((event: unknown, context) =>
  dispatch(asText(asObject(event).id) ?? context.awsRequestId, context),
);
