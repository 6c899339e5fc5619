import { dynamoTable } from '../aws/dynamo-table';
import { environment, lazy } from '../deployment';

export const deployedTable = lazy(() => dynamoTable(environment('TABLE_NAME')));
