import { besidePostgres } from './support/beside-postgres.ts';

export default () => besidePostgres('database-transfers.ts');
