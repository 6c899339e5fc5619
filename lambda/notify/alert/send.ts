import type { Alert } from '../../../core/findings/alert';
import { safeMessage } from '../../../core/util/errors';
import { stubs } from './pack';

/** Throws when the alert may not have been taken. */
export type Publish = (alert: Alert) => Promise<'sent' | 'invalid'>;

/** Gives the problem, if the alert was not sent. */
export async function send(publish: Publish, alert: Alert): Promise<string | undefined> {
  try {
    if ((await publish(alert)) === 'sent') return undefined;
    for (const stub of stubs(alert)) {
      if ((await publish(stub)) === 'invalid') {
        return 'SNS refuses even a stub as invalid: check that the topic is a standard one';
      }
    }
    return undefined;
  } catch (error) {
    return safeMessage(error);
  }
}
