import { onDemand } from '../on-demand';
import { parsePayload } from '../on-demand-payload';
import { guarded } from '../telemetry';

export const handler = guarded(async (event: unknown, context) => onDemand(parsePayload(event), context));
