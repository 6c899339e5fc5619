import { onDemand } from '../on-demand/actions';
import { parsePayload } from '../on-demand/payload';
import { guarded } from '../runtime/telemetry';

export const handler = guarded(async (event: unknown, context) => onDemand(parsePayload(event), context));
