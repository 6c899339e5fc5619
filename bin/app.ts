import { App } from 'aws-cdk-lib';
import { loadSettings } from '../cli/settings-file';
import { isUserError, reportTrouble } from '../cli/trouble';
import { DriftWatchStack } from '../lib';

try {
  const app = new App();
  new DriftWatchStack(app, 'DriftWatch', {
    settings: loadSettings(app.node.tryGetContext('config') as string | undefined),
  });
} catch (error) {
  if (!isUserError(error)) throw error;
  process.exit(reportTrouble(error));
}
