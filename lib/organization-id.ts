import { CustomResource, Duration } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { type CommonProps, WatchFunction } from './watch-function';

/** The id of the stack's organisation. CloudFormation has no name for it, so a function asks for it during the deploy. */
export function lookUpOrganizationId(scope: Construct, common: CommonProps): string {
  const lookup = new WatchFunction(scope, 'OrganizationLookup', {
    ...common,
    encryptionKey: undefined,
    handler: 'organization-id',
    description: "ecs-drift-watch: finds the organisation's id during a deploy",
    timeout: Duration.minutes(2),
    memorySize: 256,
    environment: {},
  });
  lookup.allow(['organizations:DescribeOrganization'], '*');
  lookup.acknowledge('AwsSolutions-IAM5', 'organizations:DescribeOrganization takes no resource.');
  const resource = new CustomResource(scope, 'Organization', {
    serviceToken: lookup.function.functionArn,
    // The prop `serviceTimeout` writes this as text, which the CDK's own validation warns of.
    properties: { ServiceTimeout: Duration.minutes(5).toSeconds() },
  });
  return resource.getAttString('Id');
}
