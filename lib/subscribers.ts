// Checks that every alert and alarm reaches someone.
import { Annotations, Stack } from 'aws-cdk-lib';
import { CfnSubscription, type ITopic } from 'aws-cdk-lib/aws-sns';
import type { Construct } from 'constructs';
import { atLeast } from '../core/findings/finding';
import { allRoutes, CHANNEL_SETTINGS } from '../core/settings/channels';
import type { DeployedSettings, RouteFilter } from '../core/settings/settings';
import { DEFAULTS } from '../core/settings/values';

interface Delivery {
  readonly settings: DeployedSettings;
  readonly alertTopic: ITopic;
  readonly alarmTopic: ITopic;
  /** The alert topic was not made here, so it may have subscribers that cannot be seen. */
  readonly isTopicShared: boolean;
}

const ANY = '*';

function countSubscriptions(scope: Construct, { topicArn }: ITopic): number {
  const nodes = scope.node.root.node.findAll();
  return nodes.filter((node) => node instanceof CfnSubscription && node.topicArn === topicArn).length;
}

/** Whether each watched family in each watched account has a route, whatever its tags. */
function coverEverything(routes: readonly RouteFilter[], settings: DeployedSettings, ownAccount: string): boolean {
  const watchedAccounts = settings.organization ? [ANY] : (settings.accounts ?? [ownAccount]);
  const watchedFamilies = settings.families?.include ?? [ANY];
  const takes = (filter: readonly string[] = [], name: string): boolean =>
    filter.length === 0 || filter.includes(ANY) || filter.includes(name);
  const hasRoute = (account: string, family: string): boolean =>
    routes.some((route) => !route.tags && takes(route.accounts, account) && takes(route.families, family));
  return watchedAccounts.every((account) => watchedFamilies.every((family) => hasRoute(account, family)));
}

/** It only warns: the routes may be meant to take no more, and the topic may have subscribers that another stack made. */
function checkRoutes(scope: Construct, settings: DeployedSettings): void {
  const { minSeverity = DEFAULTS.minSeverity } = settings;
  const { account } = Stack.of(scope);

  // PagerDuty gets no condition that is only a warning.
  const chats = allRoutes<RouteFilter>(settings)
    .filter(({ channel }) => channel !== 'pagerDuty')
    .map(({ route }) => route);
  const atEverySeverity = chats.filter((route) => atLeast(minSeverity, route.minSeverity ?? minSeverity));

  if (!coverEverything(atEverySeverity, settings, account)) {
    Annotations.of(scope).addWarningV2(
      'ecs-drift-watch:noRouteTakesAll',
      'No route takes everything, so some findings reach no channel: set "emails", or add an entry to "slack" or "teams" without tags, families, accounts or minSeverity.',
    );
  }
}

function checkSubscribers(scope: Construct, delivery: Delivery): void {
  const routeCount = allRoutes<RouteFilter>(delivery.settings).length;
  const subscriptionCount = countSubscriptions(scope, delivery.alertTopic);
  if (routeCount > 0 && subscriptionCount === routeCount) checkRoutes(scope, delivery.settings);
  if (subscriptionCount === 0 && !delivery.isTopicShared) {
    Annotations.of(scope).addWarningV2(
      'ecs-drift-watch:noAlertSubscriber',
      `Nobody is subscribed to the alerts: set "emails" or ${CHANNEL_SETTINGS}, or subscribe to the alert topic.`,
    );
  }
  if (countSubscriptions(scope, delivery.alarmTopic) === 0) {
    Annotations.of(scope).addWarningV2(
      'ecs-drift-watch:noAlarmSubscriber',
      'Nobody is subscribed to the alarms, so the watch could stop unnoticed: set "emails", or subscribe to the alarm topic.',
    );
  }
}

/** Looks at synth, so that a subscription added after the construct was made counts. */
export function checkSubscribersAtSynth(scope: Construct, delivery: Delivery): void {
  scope.node.addValidation({
    validate() {
      checkSubscribers(scope, delivery);
      return [];
    },
  });
}
