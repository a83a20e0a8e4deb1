CREATE TABLE `earlier_test_versions` (
	`test_id` text NOT NULL,
	`dataset` text NOT NULL,
	`version` integer NOT NULL,
	`record` text NOT NULL,
	PRIMARY KEY(`test_id`, `dataset`, `version`)
);
