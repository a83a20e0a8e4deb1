import journal from './meta/_journal.json';
import m0000 from './0000_initial.sql';
import m0001 from './0001_lines_of_writers.sql';
import m0002 from './0002_approvals.sql';
import m0003 from './0003_test_definitions.sql';
import m0004 from './0004_drafts.sql';
import m0005 from './0005_lost_drafts.sql';
import m0006 from './0006_earlier_test_versions.sql';

  export default {
    journal,
    migrations: {
      m0000,
m0001,
m0002,
m0003,
m0004,
m0005,
m0006
    }
  }
  