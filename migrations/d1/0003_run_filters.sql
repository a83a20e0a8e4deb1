ALTER TABLE `runs` ADD `started_by` text GENERATED ALWAYS AS (listed ->> 'trigger') VIRTUAL;--> statement-breakpoint
CREATE INDEX `runs_by_trigger` ON `runs` (`tenant_id`,`started_by`,`id`);--> statement-breakpoint
UPDATE `runs` SET `started_at` = cast(round(unixepoch(`listed` ->> 'queuedAt', 'subsec') * 1000) as integer) WHERE `started_at` IS NULL;
