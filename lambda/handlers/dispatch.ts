import type { EventBridgeEvent, SQSEvent } from 'aws-lambda';
import { asObject, asText } from '../../core/util/json';
import { dispatch } from '../dispatch/dispatch';
import { receiveEvents } from '../dispatch/receive-events';
import { withSafeErrors } from '../runtime/telemetry';

/** The schedule invokes it, and so do the event queues. */
export const handler = withSafeErrors((event: SQSEvent | EventBridgeEvent<string, unknown>, context) => {
  const { Records, id } = asObject(event);
  if (Array.isArray(Records)) return receiveEvents((event as SQSEvent).Records, context);
  return dispatch(asText(id) ?? context.awsRequestId, context);
});
