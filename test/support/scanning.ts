import { withClient } from '../../aws/client/connect';
import { type Clock, systemClock } from '../../aws/client/timing';
import { DEFAULT_DEPTH, scanOnce } from '../../commands/scan';
import type { Report } from '../../core/findings/report';
import { makeConfig } from '../../core/settings/config';
import type { Settings } from '../../core/settings/settings';
import type { Cloud } from '../stand-in/cloud';
import { HOME } from '../stand-in/scope';

/** Scans the stand-in's home scope in this process, through the real SDK. */
export function scanCloud(cloud: Cloud, settings: Settings = {}, clock: Clock = systemClock): Promise<Report> {
  process.env.AWS_ENDPOINT_URL = cloud.url;
  const access = { readsPerSecond: 10_000, ...settings, ownAccount: HOME.account, clock };
  return withClient(HOME, access, (aws) => scanOnce(aws, makeConfig(settings), DEFAULT_DEPTH));
}

export const rulesOf = (findings: readonly { rule: string }[]): string[] => findings.map(({ rule }) => rule).sort();
