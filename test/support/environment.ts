import { devNull } from 'node:os';
import { join } from 'node:path';

export const ROOT = join(__dirname, '..', '..');

/** Fake credentials, and every AWS tool pointed at this machine. Nothing listens on the default port. */
export const loopbackEnvironment = (endpoint = 'http://127.0.0.1:9'): Record<string, string> => ({
  AWS_ENDPOINT_URL: endpoint,
  AWS_ACCESS_KEY_ID: 'testing',
  AWS_SECRET_ACCESS_KEY: 'testing',
  AWS_REGION: 'us-east-1',
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_CONFIG_FILE: devNull,
  AWS_SHARED_CREDENTIALS_FILE: devNull,
  AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
  CDK_DISABLE_CLI_TELEMETRY: 'true',
  CDK_DISABLE_VERSION_CHECK: 'true',
  CDK_DOCKER: '/bin/false',
  DOCKER_HOST: 'tcp://127.0.0.1:9',
});

/** The whole environment of a child process: none of the developer's own AWS settings reach it. */
export const childEnvironment = (endpoint?: string): Record<string, string> => ({
  ...loopbackEnvironment(endpoint),
  PATH: process.env.PATH ?? '',
  NODE_OPTIONS: `--require ${JSON.stringify(join(__dirname, 'preload.cjs'))}`,
});
