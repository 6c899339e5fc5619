// Shared by the rules that report a definition which ECS would refuse to register.
import { isWhole } from '../../definition/schema/placeholders';
import type { Revision } from '../../revision/revision';

export const REFUSED = 'ECS refuses to register the definition.';

/** Whether ECS has yet to accept the definition, and all of it is in sight. */
export const awaitsRegistration = ({ pending, body }: Revision): boolean => pending === true && isWhole(body);
