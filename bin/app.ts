import { App } from 'aws-cdk-lib';
import { loadSettings } from '../cli/shared/options';
import { isUserError, STATUS, warn } from '../cli/shared/output';
import { DriftWatchStack } from '../lib';

async function synthesize(): Promise<void> {
  const app = new App();
  const settings = await loadSettings(app.node.tryGetContext('config') as string | undefined);
  new DriftWatchStack(app, 'DriftWatch', { settings });
}

synthesize().catch((error: unknown) => {
  if (!isUserError(error)) throw error;
  warn(error.message);
  process.exit(STATUS.error);
});
