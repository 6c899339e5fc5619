// Where to call STS. A call to an opt-in region needs both accounts to have enabled it, and a token from any regional
// endpoint is valid in every region of the partition.
import { partitionOf } from '../../core/util/arn';

/** Every commercial region that opened after March 2019 is opt-in, so this list does not grow. */
const ENABLED_BY_DEFAULT = [
  'ap-northeast-1',
  'ap-northeast-2',
  'ap-northeast-3',
  'ap-south-1',
  'ap-southeast-1',
  'ap-southeast-2',
  'ca-central-1',
  'eu-central-1',
  'eu-north-1',
  'eu-west-1',
  'eu-west-2',
  'eu-west-3',
  'sa-east-1',
  'us-east-1',
  'us-east-2',
  'us-west-1',
  'us-west-2',
];

/** The caller's own region, unless its tokens are not valid in the scanned one, or only the scanned one is sure to be enabled. */
export function stsRegion(ownRegion: string, scannedRegion: string): string {
  if (partitionOf(ownRegion) !== partitionOf(scannedRegion)) return scannedRegion;
  if (ENABLED_BY_DEFAULT.includes(ownRegion)) return ownRegion;
  return ENABLED_BY_DEFAULT.includes(scannedRegion) ? scannedRegion : ownRegion;
}
