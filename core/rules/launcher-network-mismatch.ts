import { eachLauncher, withDefinition } from '../engine/checks';
import type { Rule } from '../engine/rule';
import { launcherLabel } from '../kinds';
import { kindInWords } from '../launcher/launcher';
import { hasNetworkSettings } from '../launcher/settings';

export const launcherNetworkMismatch: Rule<'launcher-network-mismatch'> = {
  id: 'launcher-network-mismatch',
  kind: 'condition',
  severity: 'critical',
  meaning:
    'A launcher has no network settings although its definition uses awsvpc mode, or has them although it uses another mode.',
  why: 'ECS refuses the request in both cases, so no task starts. A launcher that follows the newest revision breaks as soon as the mode changes.',
  howToFix: "Add or remove the launcher's network configuration, to match the definition's network mode.",
  isAbout: ({ path, kind }) => path.startsWith('network.') && kind !== 'modified',
  check: eachLauncher(({ launcher, target }) => {
    const { kind } = launcher;
    const hasNetwork = hasNetworkSettings(launcher);
    if (hasNetwork === undefined) return [];
    return withDefinition(target, ({ name, family, facts: { networkMode } }) => {
      if (networkMode === undefined || hasNetwork === (networkMode === 'awsvpc')) return [];
      return [
        {
          title: `${launcherLabel(launcher)} has ${hasNetwork ? '' : 'no '}network settings, but ${name} uses ${networkMode} mode`,
          signature: [family, networkMode],
          evidence: ['ECS needs them in awsvpc mode and refuses them in any other, so no task starts.'],
          fix: hasNetwork
            ? `remove the ${kindInWords(kind)}'s network configuration`
            : `give the ${kindInWords(kind)} a network configuration with subnets and security groups`,
        },
      ];
    });
  }),
};
