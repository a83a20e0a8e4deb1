CREATE TABLE `approvals` (
	`dataset` text NOT NULL,
	`job` text NOT NULL,
	`step` text NOT NULL,
	`version` integer NOT NULL,
	PRIMARY KEY(`dataset`, `job`, `step`)
);
--> statement-breakpoint
DROP INDEX `runs_by_job`;--> statement-breakpoint
DROP INDEX `runs_by_stage`;--> statement-breakpoint
DROP INDEX `runs_by_parent`;--> statement-breakpoint
CREATE INDEX `runs_by_job` ON `runs` (`job`,`stage`,`id`) WHERE stage is not null;--> statement-breakpoint
CREATE INDEX `runs_by_stage` ON `runs` (`stage`,`id`) WHERE stage is not null;--> statement-breakpoint
CREATE INDEX `runs_by_parent` ON `runs` (`parent_step`) WHERE parent_step is not null;